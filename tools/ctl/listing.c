#include "tools/ctl/listing.h"

#include "tools/ctl/output.h"

bool print_listing(struct ctl *ctl, const struct listing *listing, cJSON *filter,
                   struct sc_error *error)
{
    struct paging paging = ctl_paging(ctl, listing->subject, listing->member, filter);
    paging.limit = flag_count(ctl, "limit", listing->limit);
    paging.cursor = ctl_flag(ctl, "cursor");
    struct sc_span rows = paging_gather(&paging, &ctl->arena, error);
    cJSON_Delete(filter);
    if (!rows.text)
        return false;
    if (ctl->json) {
        cJSON *answer = sc_answer_new();
        sc_add_json(answer, listing->member, rows);
        sc_add_text(answer, "cursor", paging.cursor);
        print_json(json_of(answer, &ctl->arena));
        return true;
    }
    print_table(listing->columns, rows);
    size_t count = sc_json_count(rows);
    if (count == 0)
        remark("%s", listing->if_empty);
    else if (paging.cursor)
        remark("There may be more than these %zu; raise --limit to see them.", count);
    return true;
}
