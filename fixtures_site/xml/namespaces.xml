<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">XML</loc>
  </trail>
  <title>Namespaces</title>
  <abstract>Tell apart two vocabularies that use the same tag name.</abstract>
  <content>
    <sec>
      <title>Prefixes</title>
      <para>A namespace is named by a URI, which is compared as a string and never fetched. The
        prefix is only a local abbreviation for it.</para>
      <sample><![CDATA[<order xmlns="urn:example:shop" xmlns:f="urn:example:furniture">
  <f:table legs="4"/>
</order>]]></sample>
    </sec>
    <sec>
      <title>The default namespace</title>
      <para>It applies to elements without a prefix, but not to attributes. In XPath 1.0 a name
        without a prefix means no namespace, so <loc href="xslt.xml">a stylesheet</loc> must bind
        a prefix to match the order above.</para>
    </sec>
  </content>
</lesson>
