<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="../lesson.xsl"?>
<!DOCTYPE lesson SYSTEM "../lesson.dtd">
<lesson language="en">
  <trail>
    <loc href="../index.xml">Home</loc>
    <loc href="index.xml">Tools</loc>
  </trail>
  <title>Version control with Git</title>
  <abstract>Record snapshots of a project, and try ideas without risking what works.</abstract>
  <content>
    <sec>
      <title>Commits</title>
      <para>Stage the changes that belong together, review them, and commit them with a message
        that says why.</para>
      <sample>git add parser.py
git diff --staged
git commit -m "Accept empty lines"</sample>
    </sec>
    <sec>
      <title>Branches</title>
      <para>A <term>branch</term> is a movable name for a commit, so making one costs almost
        nothing. Start one with <literal>git switch -c idea</literal>. To undo a commit that
        others already have, use <literal>git revert</literal>, which adds an opposite commit and
        rewrites no history.</para>
    </sec>
  </content>
</lesson>
