package app.twin;

import app.twin.Source.Receiver;
import app.twin.Workload.Target;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;

record UrlConnectionWeb(Target target) implements Web.Blocking {
  @Override
  public InputStream get(String url, Receiver<InputStream> receiver) throws Exception {
    URLConnection connection = URI.create(url).toURL().openConnection();
    connection.setConnectTimeout(target.timeoutMillis());
    connection.setReadTimeout(target.timeoutMillis());
    return receiver.takeAndReturn(connection.getInputStream());
  }

  @Override
  public void close() {}
}
