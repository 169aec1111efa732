<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Java</loc>
  </trail>
  <title>Filters</title>
  <abstract>Wrap many request handlers in one piece of code for logging, compression or access
    control.</abstract>
  <content>
    <sec>
      <title>The chain</title>
      <para>A filter receives the request first. It may answer by itself, or pass the request down
        the chain and continue when that returns.</para>
      <sample>public void doFilter(ServletRequest request, ServletResponse response,
        FilterChain chain) throws IOException, ServletException {
    long start = System.nanoTime();
    chain.doFilter(request, response);
    System.out.println((System.nanoTime() - start) / 1000 + " µs");
}</sample>
    </sec>
    <sec>
      <title>Order</title>
      <para>Filters run in the order of their mappings in <literal>web.xml</literal>; annotations
        give no order. Set headers before calling the chain, since <loc href="servlets.xml">the
        servlet</loc> may commit the response.</para>
    </sec>
  </content>
</lesson>
