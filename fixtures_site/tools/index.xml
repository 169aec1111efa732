<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
  </trail>
  <title>Everyday tools</title>
  <abstract>Four things that you will use whichever language you write in.</abstract>
  <content>
    <sec>
      <title>Lessons</title>
      <points>
        <point><loc href="sql.xml">SQL</loc> asks questions of tables.</point>
        <point><loc href="git.xml">Git</loc> keeps the history of your work.</point>
        <point><loc href="regex.xml">Regular expressions</loc> find patterns in text.</point>
        <point><loc href="http.xml">HTTP</loc> carries pages between programs.</point>
      </points>
    </sec>
    <sec>
      <title>Joining tools with pipes</title>
      <para>A shell sends one program's output to the next. This line lists the three most
        frequent lines of a file.</para>
      <sample>sort visitors.txt | uniq -c | sort -rn | head -3</sample>
    </sec>
  </content>
</lesson>
