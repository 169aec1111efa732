<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="zh-Hans">
  <trail>
    <loc href="../index.xml">首页</loc>
    <loc href="index.xml">中文课程</loc>
  </trail>
  <title>递归</title>
  <abstract>函数可以调用自己，只要每次都离终止条件更近一步。</abstract>
  <content>
    <sec>
      <title>阶乘</title>
      <para>递归函数有两部分：直接给出答案的<term>基本情形</term>，以及缩小问题的步骤。</para>
      <sample>def factorial(n):
    return 1 if n == 0 else n * factorial(n - 1)

print(factorial(5))  # 120</sample>
    </sec>
    <sec>
      <title>调用栈</title>
      <para>每次调用都占用一层栈。Python 默认只允许大约一千层，超过就抛出 <literal>RecursionError</literal>。每次把问题减半的算法不必担心这一点，例如<loc href="sorting.xml">合併排序（繁體）</loc>。</para>
    </sec>
  </content>
</lesson>
