<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
  </trail>
  <title>Java step by step</title>
  <abstract>Compile a Java program, then work up to code that answers web requests.</abstract>
  <content>
    <sec>
      <title>Compile and run</title>
      <para>The compiler turns source into <term>bytecode</term>, which the virtual machine runs.
        Save this as <literal>Hello.java</literal>, then run <literal>javac Hello.java</literal>
        and <literal>java Hello</literal>.</para>
      <sample>public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello");
    }
}</sample>
    </sec>
    <sec>
      <title>Lessons</title>
      <points>
        <point><loc href="classes.xml">Classes and records</loc></point>
        <point><loc href="collections.xml">Collections</loc></point>
        <point><loc href="threads.xml">Threads</loc></point>
        <point><loc href="servlets.xml">Servlets</loc></point>
      </points>
    </sec>
  </content>
</lesson>
