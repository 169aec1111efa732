<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Python</loc>
  </trail>
  <title>Reading and writing files</title>
  <abstract>Open text files with a stated encoding, and let Python close them.</abstract>
  <content>
    <sec>
      <title>The with statement</title>
      <para>A <term>context manager</term> closes the file however the block ends. Iterating over
        the file reads one line at a time, so a huge log needs little memory.</para>
      <sample>with open("diary.txt", encoding="utf-8") as diary:
    for line in diary:
        print(line.rstrip())</sample>
    </sec>
    <sec>
      <title>Paths</title>
      <para>The pathlib module joins paths with a slash on every operating system.</para>
      <sample>from pathlib import Path
(Path.home() / "note.txt").write_text("café", encoding="utf-8")</sample>
      <para>A missing file raises <loc href="exceptions.xml">FileNotFoundError</loc>. The Chinese
        course explains <loc href="../zh/encoding.xml">encodings</loc>.</para>
    </sec>
  </content>
</lesson>
