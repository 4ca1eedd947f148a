#include "reporting/artifacts/s3/reply.h"

static void take_text(GMarkupParseContext *parser, const char *text, gsize length, void *context,
                      GError **error G_GNUC_UNUSED)
{
    struct s3_reply *reply = context;
    const char *element = g_markup_parse_context_get_element(parser);
    GPtrArray *texts = g_hash_table_lookup(reply->texts, element);
    if (!texts) {
        texts = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(reply->texts, g_strdup(element), texts);
    }
    g_ptr_array_add(texts, g_strndup(text, length));
}

static void end_element(GMarkupParseContext *parser, const char *element, void *context,
                        GError **error G_GNUC_UNUSED)
{
    struct s3_reply *reply = context;
    if (!reply->root && !g_markup_parse_context_get_element_stack(parser)->next)
        reply->root = g_strdup(element);
}

static void free_texts(void *texts)
{
    g_ptr_array_unref(texts);
}

void s3_reply_parse(struct s3_reply *reply, const GString *body)
{
    static const GMarkupParser events = {.end_element = end_element, .text = take_text};
    reply->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_texts);
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&events, G_MARKUP_TREAT_CDATA_AS_TEXT, reply, NULL);
    (void)g_markup_parse_context_parse(parser, body->str, (gssize)body->len, NULL);
}

bool s3_reply_is(const struct s3_reply *reply, const char *root)
{
    return g_strcmp0(reply->root, root) == 0;
}

const char *s3_reply_text(const struct s3_reply *reply, const char *element, unsigned index)
{
    const GPtrArray *texts = reply->root ? g_hash_table_lookup(reply->texts, element) : NULL;
    return texts && index < texts->len ? texts->pdata[index] : NULL;
}

void s3_reply_clear(struct s3_reply *reply)
{
    g_free(reply->etag);
    g_free(reply->root);
    if (reply->texts)
        g_hash_table_unref(reply->texts);
    *reply = (struct s3_reply){0};
}
