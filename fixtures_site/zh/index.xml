<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="zh-Hans">
  <trail>
    <loc href="../index.xml">首页</loc>
  </trail>
  <title>中文编程入门</title>
  <abstract>用几篇短文学习中文文本处理和基本算法。</abstract>
  <content>
    <sec>
      <title>课程目录</title>
      <points>
        <point><loc href="encoding.xml">字符编码</loc>：乱码从哪里来。</point>
        <point><loc href="segmentation.xml">中文分词</loc>：搜索引擎怎样切分句子。</point>
        <point><loc href="recursion.xml">递归</loc>：把大问题化成小问题。</point>
      </points>
    </sec>
    <sec>
      <title>准备工作</title>
      <para>示例都用 Python 编写，源文件请保存为 UTF-8。还没有写过程序的读者，可以先看<loc href="../python/index.xml">英文的 Python 课程</loc>。</para>
      <sample>print("你好，世界")</sample>
    </sec>
  </content>
</lesson>
