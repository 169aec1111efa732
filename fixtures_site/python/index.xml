<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
  </trail>
  <title>Python from the start</title>
  <abstract>Run your first Python program, and see what the course covers.</abstract>
  <content>
    <sec>
      <title>A first program</title>
      <para>Save these lines as <literal>hello.py</literal> and run <literal>python3
        hello.py</literal>. The interpreter executes the file from top to bottom, with no separate
        compile step.</para>
      <sample>name = input("Your name: ")
print(f"Hello, {name}!")</sample>
    </sec>
    <sec>
      <title>Lessons</title>
      <points>
        <point><loc href="values.xml">Values and names</loc></point>
        <point><loc href="loops.xml">Loops and comprehensions</loc></point>
        <point><loc href="functions.xml">Functions</loc></point>
        <point><loc href="files.xml">Reading and writing files</loc></point>
      </points>
    </sec>
  </content>
</lesson>
