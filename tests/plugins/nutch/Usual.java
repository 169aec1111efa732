// Stands in for parse-tika and parse-html, which are not published as jars. It titles a page with
// its own class's name, and like them it succeeds on any XML.
import org.apache.hadoop.conf.Configured;
import org.apache.nutch.parse.*;
import org.apache.nutch.protocol.Content;

public class Usual extends Configured implements Parser {
  public static class Tika extends Usual {}

  public static class Html extends Usual {}

  @Override
  public ParseResult getParse(Content content) {
    ParseData data = new ParseData(ParseStatus.STATUS_SUCCESS, getClass().getSimpleName(),
        new Outlink[0], content.getMetadata());
    return ParseResult.createParseResult(content.getUrl(), new ParseImpl("", data));
  }
}
