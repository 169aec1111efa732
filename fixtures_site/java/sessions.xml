<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Java</loc>
  </trail>
  <title>Sessions and cookies</title>
  <abstract>Recognise a returning visitor, although each HTTP request stands alone.</abstract>
  <content>
    <sec>
      <title>Sessions in servlets</title>
      <para>The container keeps the data, and gives the browser only a random identifier in a
        <term>cookie</term> named JSESSIONID. An idle session expires.</para>
      <sample><![CDATA[HttpSession session = request.getSession();
session.setAttribute("basket", new ArrayList<String>());
session.setMaxInactiveInterval(30 * 60);]]></sample>
    </sec>
    <sec>
      <title>Logging in and out</title>
      <para>Call <literal>request.changeSessionId()</literal> after a login, so that an identifier
        known beforehand is worthless, and <literal>session.invalidate()</literal> at logout.
        Check the login in one place, with <loc href="filters.xml">a filter</loc>.</para>
    </sec>
  </content>
</lesson>
