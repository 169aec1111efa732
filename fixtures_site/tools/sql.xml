<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Tools</loc>
  </trail>
  <title>Queries in SQL</title>
  <abstract>Describe the rows that you want, and let the database plan how to find
    them.</abstract>
  <content>
    <sec>
      <title>Joins and groups</title>
      <para>A left join keeps authors who have no book. Counting a column skips nulls, so they get
        zero.</para>
      <sample>SELECT author.name, COUNT(book.id) AS books
FROM author LEFT JOIN book ON book.author_id = author.id
GROUP BY author.id, author.name
ORDER BY books DESC;</sample>
    </sec>
    <sec>
      <title>Null and indexes</title>
      <para>Null is not equal to anything, even itself: test for it with <literal>IS
        NULL</literal>. An index on <literal>book.author_id</literal> speeds up this join, at a
        small cost to each write. Java programs send queries through
        <loc href="../java/jdbc.xml">JDBC</loc>.</para>
    </sec>
  </content>
</lesson>
