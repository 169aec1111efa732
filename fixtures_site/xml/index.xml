<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
  </trail>
  <title>XML and its family</title>
  <abstract>XML lets you invent the tags that suit your data, and leaves their appearance to a
    stylesheet.</abstract>
  <content>
    <sec>
      <title>Meaning before looks</title>
      <para>These tags say what each value is. Nothing in them says how a recipe should look on a
        screen.</para>
      <sample><![CDATA[<recipe serves="2">
  <dish>Tomato soup</dish>
  <minutes>25</minutes>
</recipe>]]></sample>
    </sec>
    <sec>
      <title>Lessons</title>
      <points>
        <point><loc href="syntax.xml">Well-formed documents</loc></point>
        <point><loc href="dtd.xml">Validation with a DTD</loc></point>
        <point><loc href="xpath.xml">Finding nodes with XPath</loc></point>
      </points>
    </sec>
  </content>
</lesson>
