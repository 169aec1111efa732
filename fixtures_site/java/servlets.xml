<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Java</loc>
  </trail>
  <title>Servlets</title>
  <abstract>A servlet is a Java object that a web container calls to answer HTTP
    requests.</abstract>
  <content>
    <sec>
      <title>Writing servlets</title>
      <para>Extend <literal>HttpServlet</literal> and override the method for each
        <loc href="../tools/http.xml">HTTP verb</loc> that you accept.</para>
      <sample>@WebServlet("/time")
public class Clock extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request,
            HttpServletResponse response) throws IOException {
        response.setContentType("text/plain;charset=UTF-8");
        response.getWriter().println(Instant.now());
    }
}</sample>
    </sec>
    <sec>
      <title>The life cycle of servlets</title>
      <para>The container makes one instance, calls <literal>init</literal> once,
        <literal>service</literal> for every request, and <literal>destroy</literal> at
        shutdown.</para>
      <tip>Requests share that instance, so keep their data in local variables, not in
        fields.</tip>
    </sec>
    <sec>
      <title>Where to go next</title>
      <para>Remember a visitor with <loc href="sessions.xml">sessions</loc>, and store data with
        <loc href="jdbc.xml">JDBC</loc>.</para>
      <draft>Mention asynchronous dispatch in the next revision.</draft>
    </sec>
  </content>
</lesson>
