#include "tools/dashboard/routes.h"

#include <microhttpd.h>
#include <openssl/crypto.h>

enum clearance { ANYONE, SCRAPER, OPERATOR };

static const struct route {
    const char *method, *pattern;
    enum clearance needs;
    site_handler *serve;
} table[] = {
    {"GET", "/healthz", ANYONE, serve_health},
    {"GET", "/metrics", SCRAPER, serve_metrics},
    {"POST", "/download", OPERATOR, serve_download},
    {"POST", RELAY_PATH "*", OPERATOR, serve_relay},
    {"GET", "/vocabulary.js", ANYONE, serve_vocabulary},
    {"GET", "/*", ANYONE, serve_asset},
};

static const unsigned statuses[] = {
    [SC_CODE_INVALID] = MHD_HTTP_BAD_REQUEST,
    [SC_CODE_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
    [SC_CODE_CONFLICT] = MHD_HTTP_CONFLICT,
    [SC_CODE_TOO_LARGE] = MHD_HTTP_CONTENT_TOO_LARGE,
    [SC_CODE_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
};

static const struct route *route_of(const struct exchange *exchange)
{
    const char *method = g_str_equal(exchange->method, "HEAD") ? "GET" : exchange->method;
    for (const struct route *route = table; route < table + G_N_ELEMENTS(table); route++) {
        if (g_pattern_match_simple(route->pattern, exchange->path))
            return g_str_equal(route->method, method) ? route : NULL;
    }
    return NULL;
}

/* DNS rebinding needs a name whose owner can point it here. The port is free to differ, as it does
 * through a tunnel. */
static bool is_called_by_own_name(const struct site *site, const char *authority)
{
    g_autofree char *uri = g_strconcat("http://", authority, NULL);
    g_autofree char *name = NULL;
    return g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &name, NULL, NULL) &&
           (g_hostname_is_ip_address(name) || g_ascii_strcasecmp(name, "localhost") == 0 ||
            (site->host_name && g_ascii_strcasecmp(name, site->host_name) == 0));
}

/* No browser adds the secret by itself, as it would a cookie, so this is a second line. */
static bool comes_from_own_page(const struct exchange *exchange, const char *authority)
{
    const char *origin = http_header(exchange, "Origin");
    const char *after_scheme = origin ? strstr(origin, "://") : NULL;
    return !origin ||
           (after_scheme && g_ascii_strcasecmp(after_scheme + strlen("://"), authority) == 0);
}

static enum clearance clearance_of(const struct door *door, const struct exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    const char *header = http_header(exchange, "Authorization");
    if (!header || g_ascii_strncasecmp(header, scheme, strlen(scheme)) != 0 ||
        strlen(header) != strlen(scheme) + SECRET_LENGTH)
        return ANYONE;
    const char *offered = header + strlen(scheme);
    if (CRYPTO_memcmp(offered, door->secret, SECRET_LENGTH) == 0)
        return OPERATOR;
    return CRYPTO_memcmp(offered, door->metrics_secret, SECRET_LENGTH) == 0 ? SCRAPER : ANYONE;
}

static bool turn_away(struct exchange *exchange, unsigned status, const char *why)
{
    struct sc_error error;
    sc_error_set(&error, SC_CODE_INVALID, "%s", why);
    http_refuse(exchange, status, &error);
    return false;
}

static bool admit(void *context, struct exchange *exchange)
{
    const struct site *site = context;
    const char *authority = http_header(exchange, "Host");
    if (!authority || !is_called_by_own_name(site, authority))
        return turn_away(exchange, MHD_HTTP_MISDIRECTED_REQUEST,
                         "call this server localhost, or by an IP address, or by the name that its "
                         "--dashboard-host gives");
    if (!comes_from_own_page(exchange, authority))
        return turn_away(exchange, MHD_HTTP_FORBIDDEN, "another site's page may not ask this");
    const struct route *route =
        g_utf8_validate(exchange->path, -1, NULL) ? route_of(exchange) : NULL;
    if (!route)
        return turn_away(exchange, MHD_HTTP_BAD_REQUEST, "this path does not take this method");
    enum clearance clearance = clearance_of(&site->door, exchange);
    exchange->is_trusted = clearance > ANYONE;
    if (clearance < route->needs)
        return turn_away(exchange, MHD_HTTP_UNAUTHORIZED,
                         route->needs == SCRAPER
                             ? "send the data folder's dashboard/metrics-secret as a bearer token"
                             : "this needs the secret: open the link that `engine-ctl ui` prints");
    return true;
}

static void serve(void *site, struct exchange *exchange)
{
    struct sc_error error;
    if (!route_of(exchange)->serve(site, exchange, &error))
        http_refuse(exchange, statuses[error.code], &error);
}

const struct http_handlers routes = {admit, serve};
