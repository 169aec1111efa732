<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Python</loc>
  </trail>
  <title>Testing with pytest</title>
  <abstract>Write down what your code should do, so that a machine can check it after every
    change.</abstract>
  <content>
    <sec>
      <title>Assertions</title>
      <para>Pytest collects functions whose names start with <literal>test</literal>. When an
        assertion fails, it prints the values on both sides.</para>
      <sample>import pytest

def test_spaces_are_ignored():
    assert int(" 42 ") == 42

def test_words_are_refused():
    with pytest.raises(ValueError):
        int("forty-two")</sample>
    </sec>
    <sec>
      <title>What to test</title>
      <para>Try the boundaries: nothing, one item, and one too many. When you find a bug, first
        write a test that fails because of it, and <loc href="../tools/git.xml">commit</loc> the
        test with the fix.</para>
    </sec>
  </content>
</lesson>
