<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Python</loc>
  </trail>
  <title>Loops and comprehensions</title>
  <abstract>Repeat work over any sequence without keeping an index yourself.</abstract>
  <content>
    <sec>
      <title>The for statement</title>
      <para>A for loop takes items one at a time from an <term>iterable</term>. Use
        <literal>enumerate</literal> when you also need the position, and <literal>zip</literal>
        to walk two sequences in step.</para>
      <sample>for number, fruit in enumerate(["fig", "plum"], start=1):
    print(number, fruit)</sample>
    </sec>
    <sec>
      <title>Building a list</title>
      <para>A comprehension maps and filters in one expression.</para>
      <sample>squares = [n * n for n in range(7) if n % 2 == 0]
print(squares)  # [0, 4, 16, 36]</sample>
      <para>When the list would be too large to hold, use <loc href="generators.xml">a
        generator</loc>.</para>
    </sec>
  </content>
</lesson>
