// A Nutch parser that hands XML to the service that `xmlcrawl nutch serve` runs.
package xmlcrawl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.conf.Configured;
import org.apache.nutch.metadata.Metadata;
import org.apache.nutch.parse.*;
import org.apache.nutch.protocol.Content;

/**
 * ParseUtil tries the next parser after a failure, and Tika would then index a page without its
 * links. So this is the only parser for its types, and calls Nutch's usual ones itself.
 */
public class XSLParser extends Configured implements Parser {
  private static final Gson JSON = new Gson();

  private static class Page {
    String title;
    String text;
    String[][] outlinks;
    Map<String, String> metadata;
  }

  @Override
  public ParseResult getParse(Content content) {
    String served = header(content, "Content-Type");
    if (content.getContentType().contains("html") && !served.contains("xml")) {
      return usual(content);
    }
    String service = "http://127.0.0.1:" + getConf().getInt("xmlcrawl.port", 8764);
    String query = "url=" + URLEncoder.encode(content.getBaseUrl(), UTF_8)
        + "&type=" + URLEncoder.encode(served, UTF_8)
        + "&robots=" + URLEncoder.encode(header(content, "X-Robots-Tag"), UTF_8);
    try {
      var call = (HttpURLConnection) URI.create(service + "/parse?" + query).toURL()
          .openConnection(Proxy.NO_PROXY);
      call.setReadTimeout(1000 * Math.max(0, getConf().getInt("parser.timeout", 30)));
      call.setRequestProperty("Content-Type", "application/octet-stream");
      call.setDoOutput(true);
      call.getOutputStream().write(content.getContent());
      int status = call.getResponseCode();
      String reply;
      try (InputStream body = status < 400 ? call.getInputStream() : call.getErrorStream()) {
        reply = body == null ? "" : new String(body.readAllBytes(), UTF_8);
      }
      if (status == 200) {
        return parsed(content, JSON.fromJson(reply, Page.class));
      }
      return status == 204 ? usual(content) : failed(content, "HTTP " + status + ": " + reply);
    } catch (IOException | RuntimeException error) {
      return failed(content,
          "no answer from the parse service at " + service + " (" + error + "); run xmlcrawl nutch serve");
    }
  }

  /** A segment keeps each header's name in the letter case that the server used. */
  private static String header(Content content, String name) {
    Metadata headers = content.getMetadata();
    return Arrays.stream(headers.names()).filter(name::equalsIgnoreCase)
        .flatMap(key -> Arrays.stream(headers.getValues(key))).collect(joining("\n"));
  }

  private static ParseResult parsed(Content content, Page page) throws IOException {
    Outlink[] outlinks = new Outlink[page.outlinks.length];
    for (int i = 0; i < outlinks.length; i++) {
      outlinks[i] = new Outlink(page.outlinks[i][0], page.outlinks[i][1]);
    }
    Metadata metadata = new Metadata();
    page.metadata.forEach(metadata::set);
    ParseData data = new ParseData(
        new ParseStatus(ParseStatus.SUCCESS), page.title, outlinks, content.getMetadata(), metadata);
    return ParseResult.createParseResult(content.getUrl(), new ParseImpl(page.text, data));
  }

  private ParseResult usual(Content content) {
    String setting = "xmlcrawl.usual." + content.getContentType().split(";")[0];
    ParseResult result = null;
    for (String id : getConf().getTrimmedStrings(setting, "parse-tika")) {
      try {
        result = new ParserFactory(getConf()).getParserById(id).getParse(content);
      } catch (ParserNotFound | RuntimeException error) {
        result = result != null ? result : failed(content, setting + ": " + error);
      }
      if (result != null && result.isAnySuccess()) {
        break;
      }
    }
    return result;
  }

  private ParseResult failed(Content content, String reason) {
    return new ParseStatus(ParseStatus.FAILED, ParseStatus.FAILED_EXCEPTION, "xmlcrawl: " + reason)
        .getEmptyParseResult(content.getUrl(), getConf());
  }
}
