<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Java</loc>
  </trail>
  <title>Collections</title>
  <abstract>Choose among lists, sets and maps by the questions that you will ask of
    them.</abstract>
  <content>
    <sec>
      <title>Which one</title>
      <points>
        <point><literal>ArrayList</literal> keeps order and finds an item by position.</point>
        <point><literal>HashSet</literal> says quickly whether it holds an item.</point>
        <point><literal>HashMap</literal> finds a value by key, and <literal>TreeMap</literal>
          also keeps its keys sorted.</point>
      </points>
    </sec>
    <sec>
      <title>Counting words</title>
      <para>The <literal>merge</literal> method stores a first value, or combines it with the one
        that is there.</para>
      <sample><![CDATA[Map<String, Integer> counts = new TreeMap<>();
for (String word : "to be or not to be".split(" ")) {
    counts.merge(word, 1, Integer::sum);
}
System.out.println(counts);  // {be=2, not=1, or=1, to=2}]]></sample>
      <para>None of these classes is safe to change from several
        <loc href="threads.xml">threads</loc> at once.</para>
    </sec>
  </content>
</lesson>
