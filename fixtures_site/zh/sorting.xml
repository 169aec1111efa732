<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="zh-Hant">
  <trail>
    <loc href="../index.xml">首頁</loc>
    <loc href="index.xml">中文課程</loc>
  </trail>
  <title>合併排序</title>
  <abstract>把資料分成兩半，各自排好，再合併成一個有序的串列。</abstract>
  <content>
    <sec>
      <title>演算法設計</title>
      <para>合併時，每次比較兩邊最前面的元素，取出較小的一個。這是<term>分治法</term>的典型例子，用<loc href="recursion.xml">遞迴</loc>來寫最自然。</para>
      <sample><![CDATA[from heapq import merge

def merge_sort(items):
    if len(items) < 2:
        return list(items)
    half = len(items) // 2
    return list(merge(merge_sort(items[:half]), merge_sort(items[half:])))]]></sample>
    </sec>
    <sec>
      <title>時間與記憶體</title>
      <para>即使在最壞的情況下，執行時間也是 O(n log n)，代價是需要額外的記憶體。它是穩定排序：相等的元素會保持原來的順序。</para>
    </sec>
  </content>
</lesson>
