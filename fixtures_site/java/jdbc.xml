<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Java</loc>
  </trail>
  <title>Databases with JDBC</title>
  <abstract>Send SQL from Java, with the user's input kept apart from the statement.</abstract>
  <content>
    <sec>
      <title>Prepared statements</title>
      <para>A question mark stands for a value. The driver never reads that value as
        <loc href="../tools/sql.xml">SQL</loc>, which prevents injection.</para>
      <sample>String sql = "SELECT title FROM book WHERE year > ?";
try (PreparedStatement query = connection.prepareStatement(sql)) {
    query.setInt(1, 1990);
    ResultSet rows = query.executeQuery();
    while (rows.next()) System.out.println(rows.getString("title"));
}</sample>
    </sec>
    <sec>
      <title>Transactions</title>
      <para>A new connection commits after every statement. Call
        <literal>setAutoCommit(false)</literal> to group several, then <literal>commit</literal>
        on success or <literal>rollback</literal> on failure.</para>
    </sec>
  </content>
</lesson>
