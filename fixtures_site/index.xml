<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "lesson.dtd">
<lesson language="en">
  <title>The Programmer's Notebook</title>
  <abstract>Short lessons on Python, Java, XML and everyday tools, each with code that you can
    run.</abstract>
  <content>
    <picture file="notebook.gif" caption="Lines of code in an editor"/>
    <sec>
      <title>Choose a course</title>
      <points>
        <point><loc href="python/index.xml">Python</loc>: values, loops and functions, then files
          and tests.</point>
        <point><loc href="java/index.xml">Java</loc>: from a first class to a web
          application.</point>
        <point><loc href="xml/index.xml">XML</loc>: write a document, check it, query it and style
          it.</point>
        <point><loc href="tools/index.xml">Everyday tools</loc>: SQL, Git, regular expressions and
          HTTP.</point>
        <point><loc href="zh/index.xml">中文课程</loc>：字符编码、分词和算法。</point>
      </points>
    </sec>
    <sec>
      <title>How to study</title>
      <para>Type each sample yourself, and predict its output before you run it. Then change one
        thing and predict again. A wrong prediction shows you exactly what to read next.</para>
    </sec>
    <sec>
      <title>About this site</title>
      <para>There is no HTML here. Every page is an XML file, and one stylesheet tells your
        browser which of its tags are headings, paragraphs and links. View the source to see
        them.</para>
      <draft>Add a course on quaternions once the diagrams are ready.</draft>
    </sec>
  </content>
</lesson>
