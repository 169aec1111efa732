<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">XML</loc>
  </trail>
  <title>Transforming with XSLT</title>
  <abstract>A stylesheet is a set of templates that turn one tree into another.</abstract>
  <content>
    <sec>
      <title>Templates</title>
      <para>The processor starts at the root, and for each node picks the template that matches
        best. With no match, it visits the children and copies their text.</para>
      <sample><![CDATA[<xsl:template match="dish">
  <h1><xsl:apply-templates/></h1>
</xsl:template>]]></sample>
    </sec>
    <sec>
      <title>Making links</title>
      <para>Braces in an attribute hold an <loc href="xpath.xml">XPath expression</loc>. This rule
        is all that makes the links on this site work.</para>
      <sample><![CDATA[<xsl:template match="loc">
  <a href="{@href}"><xsl:apply-templates/></a>
</xsl:template>]]></sample>
    </sec>
  </content>
</lesson>
