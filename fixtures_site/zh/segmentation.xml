<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="zh-Hans">
  <trail>
    <loc href="../index.xml">首页</loc>
    <loc href="index.xml">中文课程</loc>
  </trail>
  <title>中文分词</title>
  <abstract>中文的词与词之间没有空格，搜索引擎需要自己找出词的边界。</abstract>
  <content>
    <sec>
      <title>正向最大匹配</title>
      <para>从句首开始，每次取词典里最长的词；找不到就取一个字。这种方法简单，但会把“研究生命起源”错切成“研究生／命／起源”。</para>
      <sample>def cut(text, words):
    while text:
        sizes = range(len(text), 1, -1)
        size = next((n for n in sizes if text[:n] in words), 1)
        yield text[:size]
        text = text[size:]</sample>
    </sec>
    <sec>
      <title>倒排索引</title>
      <para><term>倒排索引</term>记录每个词出现在哪些文档里。查询多个词时，只要对这些文档列表求交集。分词之前，请先确认<loc href="encoding.xml">编码</loc>正确。</para>
    </sec>
  </content>
</lesson>
