<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Java</loc>
  </trail>
  <title>Classes and records</title>
  <abstract>Keep data together with the methods that guard it.</abstract>
  <content>
    <sec>
      <title>Encapsulation</title>
      <para>Private fields can be changed only by the class itself, so it can promise that they
        always make sense.</para>
      <sample><![CDATA[class Account {
    private long cents;

    void deposit(long amount) {
        if (amount <= 0) throw new IllegalArgumentException();
        cents += amount;
    }
}]]></sample>
    </sec>
    <sec>
      <title>Records</title>
      <para>Since Java 16, <literal>record Point(int x, int y) {}</literal> declares a class with
        final fields, accessors, <literal>equals</literal> and <literal>hashCode</literal>. That
        makes it a good key for <loc href="collections.xml">a map</loc>.</para>
    </sec>
  </content>
</lesson>
