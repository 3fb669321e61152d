package icekeel.planning;

import icekeel.conformance.LocalFileIO;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;

/** Java's REST clients. */
public final class Catalogs {
  private Catalogs() {}

  /** `mode` is "client" or "server". */
  public static RESTCatalog open(String uri, String mode) {
    return open(uri, mode, () -> client(uri));
  }

  static RESTCatalog open(String uri, String mode, Supplier<RESTClient> clients) {
    RESTCatalog catalog = new RESTCatalog(properties -> clients.get());
    catalog.initialize(
        mode,
        Map.of(
            "uri",
            uri,
            "io-impl",
            LocalFileIO.class.getName(),
            "scan-planning-mode",
            mode,
            "rest-metrics-reporting-enabled",
            "false"));
    return catalog;
  }

  static RESTClient client(String uri) {
    return HTTPClient.builder(Map.of()).uri(uri).build();
  }

  /** The same client, except that it redeems plan tasks at another daemon. */
  static RESTClient redeemingAt(String uri, RESTClient client) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("post") && ((String) arguments[0]).endsWith("/tasks")) {
            arguments[0] = uri + "/" + arguments[0];
          }
          try {
            Object result = method.invoke(client, arguments);
            return result instanceof RESTClient derived ? redeemingAt(uri, derived) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Class<?>[] interfaces = {RESTClient.class};
    return (RESTClient)
        Proxy.newProxyInstance(RESTClient.class.getClassLoader(), interfaces, handler);
  }
}
