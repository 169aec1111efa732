<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">XML</loc>
  </trail>
  <title>Validation with a DTD</title>
  <abstract>A document type definition lists the elements that may appear, and their
    order.</abstract>
  <content>
    <sec>
      <title>Content models</title>
      <para>A comma means sequence and a bar means choice. A question mark makes an item optional,
        a star repeats it any number of times, and a plus at least once.</para>
      <sample><![CDATA[<!ELEMENT recipe (dish, minutes?, step+)>
<!ELEMENT dish (#PCDATA)>
<!ELEMENT minutes (#PCDATA)>
<!ELEMENT step (#PCDATA)>
<!ATTLIST recipe serves CDATA "4">]]></sample>
    </sec>
    <sec>
      <title>Checking a file</title>
      <para>Run <literal>xmllint --noout --valid recipe.xml</literal>; silence means success. A
        valid document is always <loc href="syntax.xml">well-formed</loc> too. A DTD cannot
        require that minutes be a number: that takes XML Schema.</para>
    </sec>
  </content>
</lesson>
