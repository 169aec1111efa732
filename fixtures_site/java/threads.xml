<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Java</loc>
  </trail>
  <title>Threads</title>
  <abstract>Run tasks at the same time without losing updates to shared data.</abstract>
  <content>
    <sec>
      <title>Race conditions</title>
      <para>The statement <literal>count++</literal> reads, adds and writes. Two threads can read
        the same old value, and one increment is lost. A lock or an atomic variable makes the
        three steps one.</para>
    </sec>
    <sec>
      <title>Thread pools</title>
      <para>Hand tasks to an <term>executor</term>, which reuses a fixed number of threads.</para>
      <sample><![CDATA[AtomicInteger count = new AtomicInteger();
ExecutorService pool = Executors.newFixedThreadPool(4);
for (int i = 0; i < 1000; i++) pool.execute(count::incrementAndGet);
pool.shutdown();
pool.awaitTermination(1, TimeUnit.MINUTES);]]></sample>
      <para>A web container calls your <loc href="servlets.xml">request handlers</loc> from just
        such a pool.</para>
    </sec>
  </content>
</lesson>
