<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Python</loc>
  </trail>
  <title>Functions</title>
  <abstract>Give a piece of work a name, parameters and a result.</abstract>
  <content>
    <sec>
      <title>Parameters</title>
      <para>Callers pass arguments by position or by keyword. Parameters after a bare star must be
        named, which keeps calls readable. A function that reaches its end returns
        <literal>None</literal>.</para>
      <sample>def clamp(value, *, low=0, high=100):
    return max(low, min(value, high))

print(clamp(140, high=120))  # 120</sample>
    </sec>
    <sec>
      <title>Default values</title>
      <para>A default is evaluated once, when the function is defined.</para>
      <tip>Never use an empty list as a default: all calls would share it. Use
        <literal>None</literal>, and make the list inside.</tip>
      <para>A function that cannot do its job should raise <loc href="exceptions.xml">an
        exception</loc>.</para>
    </sec>
  </content>
</lesson>
