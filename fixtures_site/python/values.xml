<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Python</loc>
  </trail>
  <title>Values and names</title>
  <abstract>A Python variable is a name for an object, and two names can share one.</abstract>
  <content>
    <sec>
      <title>Numbers and strings</title>
      <para>Integers grow as large as memory allows. Floats are binary fractions, so <literal>0.1
        + 0.2</literal> is not exactly <literal>0.3</literal>; count money with the decimal
        module. Strings are <term>immutable</term>: a method such as <literal>upper</literal>
        returns a new one.</para>
    </sec>
    <sec>
      <title>Shared lists</title>
      <para>Assignment never copies. Change a list through one name, and every other name for it
        sees the change.</para>
      <sample>a = [1, 2]
b = a
b.append(3)
print(a)        # [1, 2, 3]
c = a.copy()    # a separate list</sample>
      <para>Next, walk through a list with <loc href="loops.xml">a loop</loc>.</para>
    </sec>
  </content>
</lesson>
