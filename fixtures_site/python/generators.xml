<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Python</loc>
  </trail>
  <title>Generators</title>
  <abstract>Produce values lazily, one for each request, even from an endless series.</abstract>
  <content>
    <sec>
      <title>Yield</title>
      <para>Calling a generator function runs none of its body. Each request resumes it until the
        next <literal>yield</literal>, with its local variables intact.</para>
      <sample>from itertools import islice

def fibonacci():
    a, b = 0, 1
    while True:
        yield a
        a, b = b, a + b

print(list(islice(fibonacci(), 7)))  # [0, 1, 1, 2, 3, 5, 8]</sample>
    </sec>
    <sec>
      <title>One pass only</title>
      <para>An exhausted generator stays empty. Call the <loc href="functions.xml">function</loc>
        again for a fresh one.</para>
    </sec>
  </content>
</lesson>
