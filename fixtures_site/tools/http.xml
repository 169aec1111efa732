<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Tools</loc>
  </trail>
  <title>How HTTP works</title>
  <abstract>A client sends a method, a path and headers; a server answers with a status and a
    body.</abstract>
  <content>
    <sec>
      <title>Status codes</title>
      <points>
        <point>200: here is what you asked for.</point>
        <point>301: it has moved to the address in the Location header.</point>
        <point>404: there is nothing at this address.</point>
        <point>503: the server cannot answer now; try later.</point>
      </points>
    </sec>
    <sec>
      <title>Conditional requests</title>
      <para>A cache sends back the <term>ETag</term> that it was given. If the page is unchanged,
        the server answers 304 with no body.</para>
      <sample>GET /news.xml HTTP/1.1
Host: example.org
If-None-Match: "v7"</sample>
      <para>GET only reads. Use POST for a change, as <loc href="../java/servlets.xml">a Java
        handler</loc> does in <literal>doPost</literal>.</para>
    </sec>
  </content>
</lesson>
