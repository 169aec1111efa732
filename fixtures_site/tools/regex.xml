<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Tools</loc>
  </trail>
  <title>Regular expressions</title>
  <abstract>Match, extract and replace text by its shape.</abstract>
  <content>
    <sec>
      <title>Classes and groups</title>
      <para>The class <literal>\d</literal> matches a digit, a number in braces repeats it, and
        parentheses capture what matched.</para>
      <sample>import re
found = re.search(r"(\d{4})-(\d{2})", "due 2031-05")
print(found.groups())  # ('2031', '05')</sample>
    </sec>
    <sec>
      <title>Greedy and lazy</title>
      <para>A star takes as much as it can; followed by a question mark, as little.</para>
      <tip>Nested markup is beyond a simple pattern. Parse it, and query it with
        <loc href="../xml/xpath.xml">XPath</loc>.</tip>
    </sec>
  </content>
</lesson>
