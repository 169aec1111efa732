<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="zh-Hans">
  <trail>
    <loc href="../index.xml">首页</loc>
    <loc href="index.xml">中文课程</loc>
  </trail>
  <title>字符编码</title>
  <abstract>文件里只有字节；用错编码去读，就会出现乱码。</abstract>
  <content>
    <sec>
      <title>字符与字节</title>
      <para>Unicode 给每个字符一个<term>码位</term>，编码则规定码位怎样写成字节。常用汉字在 UTF-8 中占三个字节，在 GBK 中占两个字节。</para>
      <sample>print(len("中国"))                  # 2
print(len("中国".encode("utf-8")))  # 6
print(len("中国".encode("gbk")))    # 4</sample>
    </sec>
    <sec>
      <title>避免乱码</title>
      <para>读入时立即解码，程序内部只处理字符串，输出时再编码。<loc href="../python/files.xml">打开文件</loc>时要写明编码，不要依赖操作系统的默认设置。</para>
    </sec>
  </content>
</lesson>
