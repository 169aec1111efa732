<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">XML</loc>
  </trail>
  <title>Well-formed documents</title>
  <abstract>The few rules that every XML parser enforces.</abstract>
  <content>
    <sec>
      <title>Elements and attributes</title>
      <points>
        <point>One root element contains all the others.</point>
        <point>Every start tag has an end tag, in the same letter case.</point>
        <point>Elements nest, and never overlap.</point>
        <point>Attribute values are quoted, and no attribute appears twice in a tag.</point>
      </points>
    </sec>
    <sec>
      <title>Special characters</title>
      <para>Write a less-than sign or an ampersand as an <term>entity</term>. XML predefines only
        five: lt, gt, amp, quot and apos.</para>
      <sample><![CDATA[<rule>salt &amp; pepper &lt; 5 g</rule>]]></sample>
      <para>To mix tags from two vocabularies, use
        <loc href="namespaces.xml">namespaces</loc>.</para>
    </sec>
  </content>
</lesson>
