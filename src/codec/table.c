#include "codec/table.h"

#include "codec/errors.h"

struct table *table_read(const struct codec_input *input, const struct codec_limits *limits,
                         json_t *document, struct codec_error *error)
{
    (void)input, (void)limits, (void)document;
    error_fault(error, NULL, "tables are not supported");
    return NULL;
}

void table_locate_faults(const struct table *table, struct codec_error *error)
{
    (void)table, (void)error;
}

void table_free(struct table *table)
{
    (void)table;
}
