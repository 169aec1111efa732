<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Python</loc>
  </trail>
  <title>Exceptions</title>
  <abstract>Report a failure where it happens, and handle it where you can do something about
    it.</abstract>
  <content>
    <sec>
      <title>Catching</title>
      <para>Keep the try block short, and name the exception that you expect. A bare
        <literal>except</literal> also swallows Ctrl-C and your own typing mistakes.</para>
      <sample>try:
    age = int(text)
except ValueError:
    print(f"{text!r} is not a whole number")</sample>
    </sec>
    <sec>
      <title>Cleaning up</title>
      <para>A <literal>finally</literal> block runs whether or not something was raised. To add
        context to an error, raise a new one <literal>from</literal> the old: the traceback then
        shows both.</para>
      <para>Error paths deserve <loc href="testing.xml">tests</loc> as much as the happy path
        does.</para>
    </sec>
  </content>
</lesson>
