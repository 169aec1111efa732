<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">XML</loc>
  </trail>
  <title>Finding nodes with XPath</title>
  <abstract>Select parts of a document with paths, much as you name files in folders.</abstract>
  <content>
    <sec>
      <title>Steps and predicates</title>
      <para>A slash steps to children, a double slash to all descendants, and an at sign to an
        attribute. A <term>predicate</term> in square brackets filters the nodes. Positions count
        from one.</para>
      <sample><![CDATA[/recipe/step[1]
//recipe[minutes < 30]/dish
count(//recipe[@serves = 2])]]></sample>
    </sec>
    <sec>
      <title>A common surprise</title>
      <para>The path <literal>//step[1]</literal> selects the first step of every recipe. For the
        first in the whole document, write <literal>(//step)[1]</literal>.</para>
      <para>XPath is the expression language of <loc href="xslt.xml">XSLT</loc>.</para>
    </sec>
  </content>
</lesson>
