#include "codec/decoding.h"

#include <stdio.h>
#include <string.h>

#define CHAIN "objective=latency&processors=edge,cloud:8"
#define HEADER "name,selectivity,cost,after\n"
#define FIRST "café,0.07,1250.5,\n"
#define SECOND "rank,1.5,12000,café\n"
#define NBSP "\xC2\xA0"

static const char services[] = "'services':[{'name':'café','selectivity':0.07,'work':1250.5},"
                               "{'name':'rank','selectivity':1.5,'work':12000,'after':['café']}]";

/* The same table, as it gets saved. */
static const char *const forms[] = {
    HEADER FIRST SECOND,
    "\xEF\xBB\xBF" HEADER FIRST SECOND,
    "name,selectivity,cost,after\r\ncafé,0.07,1250.5,\r\nrank,1.5,12000,café\r\n\x1A",
    "name,selectivity,cost,after\rcafé,0.07,1250.5\rrank,1.5,12000,café",
    "name\tselectivity\tcost\tafter\ncafé\t0.07\t1250.5\t\nrank\t1.5\t12000\tcafé\n",
    "name|selectivity|cost|after\ncafé|0.07|1250.5|-\nrank|1.5|12000|café\n",
    "\"name\",\"selectivity\",\"cost\",\"after\"\n\"café\",\"0.07\",\"1250.5\",\"\"\n" SECOND,
    /* Decimal commas, thousands, percentages and exponents. */
    "sep=;\nname;selectivity;cost;after\ncafé;0,07;1250,5;\nrank;1,5;12000;café\n",
    "name;selectivity;cost;after\ncafé;0,07;1.250,50;\nrank;1,500;12.000;café\n",
    "name;selectivity;cost;after\ncafé;7" NBSP "%;1" NBSP "250,5;\nrank;150 %;12 000;café\n",
    "name;selectivity;cost;after\ncafé;.07;1'250.5;\nrank;1.5;12’000;café\n",
    HEADER "café,\"0,07\",\"1250,5\",\nrank,\"1,5\",12000,café\n",
    HEADER "café,7.00%,\"1,250.5\",\nrank,150%,\"12,000\",café\n",
    HEADER "café,7E-02,1.2505E+03,\nrank,+1.5,'12000,café\n",
    "name,selectivity (%),cost,after\ncafé,7,1250.5,\nrank,150%,12000,café\n",
    ",,\n" HEADER ",%,ms,\ncafé,7,1250.5,\nrank,150,12000,café\n",
    /* Headings. */
    " Service Name , SELECTIVITY" NBSP ",Cost [ms/row],Depends-On\n" FIRST SECOND,
    "# name,Selectivity:,\"Cost\nper row\",after\n" FIRST SECOND,
    "after,work_ms,name,selectivity\n,1250.5,café,0.07\nCafé,12000,rank,1.5\n",
    ",name,selectivity,cost,after\n0," FIRST "1," SECOND,
    ",,name,selectivity,cost,after,,\n,," FIRST ",," SECOND,
    "Notes,# team,name,selectivity,cost,after\n\"a; b\",x," FIRST ",," SECOND,
    /* What stands around the services. */
    "Filters; cost, by name\n\"Exported 1 May, 2026\",,,\n\n" HEADER FIRST SECOND,
    HEADER "\n" FIRST ",,,\n  \n" SECOND "\n\n",
    HEADER FIRST HEADER "# the dear one\n" SECOND,
    HEADER FIRST SECOND "Total,,13250.5,\n\nSource: last night's run\n",
    "```csv\n" HEADER FIRST SECOND "```\n",
    "| name | selectivity | cost | after |\n|:--|--:|---:|---|\n| café | 0.07 | 1250.5 | |\n"
    "| rank | 1.5 | 12000 | café |\n",
    " name | selectivity | cost | after\n------+---+---+---\n café | 0.07 | 1250.5 |\n"
    " rank | 1.5 | 12000 | café\n(2 rows)\n",
    "+--+\n| name | selectivity | cost | after |\n+==+\n| **café** | 0.07 | `1250.5` | |\n"
    "| rank | 1.5 | 12000 | café |\n|:-|-:|\n| **Total** | | **13250** | |\n+--+\n",
    "┏━━┳━━┓\n┃ name ┃ selectivity ┃ cost ┃ after ┃\n┡━━╇━━┩\n│ café │ 0.07 │ 1250.5 │ │\n"
    "│ rank │ 1.5 │ 12000 │ café │\n└──┴──┘\n",
    /* Units in the cells, and quotes that hide nothing. */
    HEADER "café,0.07,1250.5ms,\nrank,1.5,12 000" NBSP "msec,café\nTotal,,13250 ms\n",
    HEADER "café,0.07,1250.5ms/row,\nrank,1.5,12 second" NBSP "per" NBSP "Row,café\n",
    HEADER "café,0.07,1250.5 millisecond / row,\nrank,1.5,0.2 minute,café\n",
    "name,selectivity,time (s/row),after\ncafé,0.07,1250.5 s,\n" SECOND,
    "name,selectivity,time,after\n,,ms per row\n" FIRST SECOND,
    "# cost ($),name,selectivity,cost,after\n3," FIRST "4," SECOND,
    "note,name,selectivity,cost,after\n5\" disk," FIRST "\"a \"b\" c\"," SECOND,
    "note,name,selectivity,cost,after\n\"\"\"a\"\",\nb\"," FIRST "," SECOND,
};

static void assert_reads_as(struct decoded decoded, const char *json)
{
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    assert_holds(decoded.request.json.data, json);
    struct decoded again =
        decode_bytes(decoded.request.json, CODEC_JSON, NULL, &codec_default_limits);
    ck_assert_msg(again.is_valid, "%s", again.error.detail);
    decoded_release(&again);
    decoded_release(&decoded);
}

START_TEST(every_form_gives_the_same_services)
{
    assert_reads_as(decode_table(forms[_i], CHAIN), services);
}
END_TEST

static const char *const encodings[] = {"WINDOWS-1252", "UTF-16", "UTF-16LE", "UTF-16BE"};

START_TEST(every_encoding_gives_the_same_services)
{
    struct codec_text body = encoded_as(encodings[_i], forms[10]);
    assert_reads_as(decode_bytes(body, CODEC_TABLE, CHAIN, &codec_default_limits), services);
    codec_text_release(&body);
}
END_TEST

/* The encoding, the name given for it, and a service's name. */
static const char *const charsets[][3] = {
    {"WINDOWS-1251", "windows-1251", "отбор"},
    {"WINDOWS-1251", "windows-1251", "Рё"}, /* These bytes are UTF-8 too. */
    {"WINDOWS-1258", "windows-1258", "a"},  /* Its last letter is held back for an accent. */
    {"SHIFT_JIS", "Shift_JIS", "選別"},
    {"UTF-16", "utf-8", "отбор"},
};

START_TEST(a_named_charset_is_obeyed_unless_the_text_is_marked)
{
    char table[100], query[100], name[100];
    snprintf(table, sizeof table, "selectivity,cost,name\n1,1,%s", charsets[_i][2]);
    snprintf(query, sizeof query, CHAIN "&charset=%s", charsets[_i][1]);
    snprintf(name, sizeof name, "'name':'%s'", charsets[_i][2]);
    struct codec_text body = encoded_as(charsets[_i][0], table);
    assert_reads_as(decode_bytes(body, CODEC_TABLE, query, &codec_default_limits), name);
    codec_text_release(&body);
}
END_TEST

static const char *const wrong_charsets[][2] = {
    {CHAIN "&charset=utf-8", "is not text in utf-8"},
    {CHAIN "&charset=runic", "unknown encoding 'runic'"},
    {CHAIN "&charset=utf-8//IGNORE", "unknown encoding"},
};

START_TEST(a_wrong_charset_is_refused)
{
    struct decoded decoded = decode_table(HEADER "caf\xE9,1,1\n", wrong_charsets[_i][0]);
    assert_holds(decoded.error.detail, wrong_charsets[_i][1]);
    decoded_release(&decoded);
}
END_TEST

static const struct {
    const char *table, *query, *json;
} meanings[] = {
    {"name;selectivity;cost;Replica limit\na;1;2;1.200\nb;1;2;-\n", CHAIN,
     "'work':2,'max_replicas':1200},{'name':'b','selectivity':1,'work':2}"},
    {"Step;Rows In;rowsOut;Time (s);bytes_in;Bytes out;measured on\n"
     "a;10.000;2.500;1,250;1.000.000;5;Cloud\n",
     CHAIN,
     "'measured':{'rows_in':10000,'rows_out':2500,'time':1.25,'bytes_in':1000000,'bytes_out':5,"
     "'on':'cloud'}"},
    {"name,rows in,rows out,time\na,\"1,20,000\",\"3,000\",2\n", CHAIN,
     "'rows_in':120000,'rows_out':3000"},
    {"name,rows in,rows out,time\na,2.500,1.250,3\n", CHAIN, "'rows_in':2.5,'rows_out':1.25"},
    {"name,rows in,rows out,cost\na,8,2,3\n", CHAIN, "{'name':'a','work':3,'selectivity':0.25}"},
    {"name,rows in,rows out,time,selectivity\na,8,1,3,13%\n", CHAIN,
     "{'name':'a','measured':{'rows_in':8,'rows_out':1,'time':3}}"},
    {"name,selectivity,Cloud,cost on edge (ms),cost\na,1,2,n/a,\nb,1,,,7\n", CHAIN,
     "'costs':[null,2]},{'name':'b','selectivity':1,'work':7}"},
    {"name,selectivity,cost (phone),rack 1 cost\na,1,2,3\n", "objective=period",
     "'processors':[{'name':'phone'},{'name':'rack 1'}]"},
    {"name,selectivity,cost us,cost eu\na,1,2,3\n", "objective=period",
     "'processors':[{'name':'us'},{'name':'eu'}]"},
    {"name,selectivity,cost,only on,memory,size factor\na,1,2,edge; cloud,3,50%\n", CHAIN,
     "'size_factor':0.5,'memory':3,'only_on':['edge','cloud']"},
    {HEADER "\"a, b\",1,1\nc,1,1,\"a, b\"\nd,1,1\ne,1,1,\"c, d\"\n", CHAIN,
     "'after':['a, b']},{'name':'d','selectivity':1,'work':1},"
     "{'name':'e','selectivity':1,'work':1,'after':['c','d']}"},
    {"name,selectivity,cost,current\nb,1,1,cloud\na,1,1,CLOUD\n", CHAIN,
     "'current_plan':[{'processor':'edge','services':[]},"
     "{'processor':'cloud','services':['b','a']}]"},
    {HEADER "a,1,1\nb,1,1\ntotal,0.5,9\n", CHAIN, "{'name':'total','selectivity':0.5,'work':9}"},
    {"step,events in,events out,seconds\na,8,2,3 s\n", CHAIN, "'rows_in':8,'rows_out':2,'time':3"},
    {"name,selectivity,cost\na,1,1 hour\n", CHAIN, "'work':1}],'time_unit':'h'"},
    {"layer,time (ms)\na,3\n", CHAIN, "'measured':{'time':3,'rows_in':1,'rows_out':1}"},
    {"layer,edge,cloud\na,3,1\n", CHAIN, "'costs':[3,1],'selectivity':1"},
    {"name,rows in,rows out,time,bytes in (MB),bytes out (mb)\na,1,1,1,2,3\n", CHAIN,
     "'bytes_in':2000000,'bytes_out':3000000"},
    {"name,selectivity,cost eur (ms)\na,1,2\n", "objective=period&processors=eur", "'costs':[2]"},
    {HEADER "**a│b**,1,1\n", CHAIN, "{'name':'**a│b**',"},
    {HEADER "#1,1,1\n", CHAIN, "{'name':'#1',"},
    {HEADER "007,1,1.234\n", CHAIN, "{'name':'007','selectivity':1,'work':1.234}"},
    {"name;selectivity;cost\na;1;1,234\n", CHAIN "&decimal=comma", "'work':1.234"},
    {"name;selectivity;cost\na;1;1,234\n", CHAIN "&decimal=point", "'work':1234"},
    {HEADER "a,1,1\n", "base={'objective':'period','processors':[{'name':'p','replicas':2}]}",
     "'processors':[{'name':'p','replicas':2}],'services':[{'name':'a'"},
    {"name,selectivity,cost,current\na,1,1,Local\n", "objective=period",
     "{'objective':'period','services':[{'name':'a','selectivity':1,'work':1}],"
     "'current_plan':[{'processor':'local','services':['a']}]}"},
    {"name,passes,cost,call time,price\na,'0110,1,,0\nb,1100,,5,£2\n", CHAIN,
     "[{'name':'a','work':1,'price':0,'passes':'0110'},"
     "{'name':'b','price':2,'remote':{'call_time':5},'passes':'1100'}]}"},
    {"name,rows in,rows out,call time\na,8,2,3\n", CHAIN, "{'call_time':3},'selectivity':0.25}"},
    {"name,selectivity,cost_ms,cost_usd\na,1,2,3\n", "objective=cost",
     "'work':2,'price':3}],'time_unit':'ms'}"},
    {"name,selectivity,call time,uses a:$\na,1,2,3\n", "objective=cost&quotas={'a:$':1}",
     "'uses':{'a:$':3}"},
    /* What release 1.0 made of words that now head columns. */
    {"name,selectivity,batch,rate (ms)\na,1,2,3\n", "objective=period&processors=batch,rate",
     "'costs':[2,3]"},
    {"name,selectivity,cost,# price,# cost ($),#rate\na,1,2,3,4,5\n", CHAIN, "'work':2}]}"},
    /* What is assumed is said. */
    {"name,selectivity,price\na,1,2\n", CHAIN,
     "'price':2,'work':0}],'warnings':[{'code':'no_time'"},
    {"name,selectivity,cost\na,1,2\n", "objective=cost", "'code':'cost_as_time'"},
    {"name,selectivity,cost per call,call time\na,1,2,3\n", "objective=latency", "'cost_as_time'"},
    {"name,selectivity,call time (ms),rate\na,1,2,3\n", CHAIN, "taken to be in calls/ms"},
};

#define WEB "objective=cost&quotas=llm-tokens:30"
#define WEB_HEADER "name,selectivity,price,call time (ms),batch size,concurrency,"

static const char web_services[] =
    "'quotas':{'llm-tokens':30},'services':[{'name':'geo','selectivity':0.5,'price':0.005,"
    "'remote':{'call_time':80,'batch_size':1000,'concurrency':20,'max_rate':0.05,"
    "'uses':{'llm-tokens':400}}}]";

static const char *const web_forms[] = {
    WEB_HEADER "rate limit (calls/min),uses llm-tokens\ngeo,0.5,0.005,80,1000,20,3000,400\n",
    WEB_HEADER "rate,Uses (LLM tokens)\ngeo,0.5,$0.005,80,1000,20,50/s,400\n",
    WEB_HEADER "max_rate_per_hour,uses_llm_tokens\ngeo,0.5,USD 0.005,80,1000,20,180000,400\n",
    WEB_HEADER "RPM,uses llm-tokens\ngeo,0.5,$0.005/row,80 ms per call,1000,20,3000,400\n",
    WEB_HEADER "RPM,uses: llm-tokens\ngeo,0.5,$ .005,80 ms,\"1,000\",20,\"3,000\",400\n",
    "name;selectivity;Cost (€/row);time per call;batch;max concurrency;requests per second;"
    "uses llm-tokens\ngeo;0,5;0,005" NBSP "€;80ms;1.000;20;50;400\n",
    "name,selectivity,cost_usd,call_time_ms,batch_size,concurrency,rate limit,uses llm-tokens\n"
    "geo,0.5,0.005,80,1000,20,3000 rpm,400\n",
    "name,selectivity,cost,response time,rows per call,concurrent calls,max rate,uses llm-tokens\n"
    ",,$/row,ms,,,req/s,\ngeo,0.5,0.005,80,1000,20,50,400\n",
};

START_TEST(every_form_gives_the_same_web_service)
{
    assert_reads_as(decode_table(web_forms[_i], WEB), web_services);
}
END_TEST

START_TEST(columns_become_their_fields)
{
    assert_reads_as(decode_table(meanings[_i].table, meanings[_i].query), meanings[_i].json);
}
END_TEST

static const struct {
    const char *table;
    size_t row, column;
    const char *cause;
} refusals[] = {
    {"name;selectivity;cost\na;1;1,234\n", 2, 3,
     "row 2, column C (cost): '1,234' could be 1234 or"},
    {"name\tselectivity\tcost\na\t1\t1.234\n", 2, 3, "could be 1.234 or 1234"},
    {"name;selectivity;cost\na;0,5;1\nb;0.5;2,500\n", 3, 3, "could be"},
    {"title\r\n\r\nname,selectivity,cost\r\n\r\na,#DIV/0!,1\r\n", 5, 2, "is not a number"},
    {HEADER "\"two\nlines\",1,1\nb,1,12 ms\n", 3, 3, "a unit belongs in the heading"},
    {HEADER "a,1,1e999\n", 2, 3, "is not a number"},
    {HEADER "a,1,1.2.3\n", 2, 3, "is not a number"},
    {HEADER "a,1,5%\n", 2, 3, "is a percentage"},
    {HEADER "a,,1\n", 2, 2, "is required"},
    {HEADER "a,−0.5,1\n", 2, 2, "0 or more"},
    {HEADER "a,1,\n", 2, 3, "a cost is required, unless the row has rows in"},
    {"name,rows in,rows out,time,selectivity\na,8,1,3,14%\n", 2, 5, "rows in is 0.125"},
    {"name,selectivity,cost,team\n" FIRST, 1, 4, "'team'; the usual ones are"},
    {"name,selectivity,cost,latency (s)\n" FIRST, 1, 4,
     "call time, batch size, concurrency and rate limit. To leave a column out"},
    {"name,selectivity,cost,Tokens per call\n" FIRST, 1, 4, "write 'uses' and its name"},
    {"name,selectivity,costa,1,1b,1,1", 1, 0, "use --data-binary"},
    {HEADER ",1,1\n", 2, 1, "no name"},
    {HEADER "\n" FIRST FIRST, 4, 1, "is also the name of row 3"},
    {HEADER "a,1,1,\"b\" c\nb,1,1,\nc,1,1,a \"b\"\n", 2, 4, "never ends"},
    {"note,name,selectivity,cost\n\"x\" y,\"a\",1,1\n", 2, 1, "never ends"},
    {HEADER "a,1,12/s\n", 2, 3, "is not a number"},
    {HEADER "a,1,12 MB\n", 2, 3, "is not a number"},
    {"name,selectivity,cost (s)\n,,ms\na,1,1\n", 1, 3, "the row below says ms"},
    {"name,selectivity,cost (kB)\na,1,1\n", 1, 3, "must be a time"},
    {"name,selectivity,cost edge ($)\na,1,1\n", 1, 3, "not the price of one row"},
    {"name,selectivity,price ($/h)\na,1,1\n", 1, 3, "not the price of one row"},
    {"name,selectivity,price per call\na,1,1\n", 1, 3, "not the price of one row"},
    {"name,selectivity,price\n,,per call\na,1,1\n", 1, 3, "not the price of one row"},
    {"name,selectivity,cost_usd_per_1000\na,1,1\n", 1, 3, "not the price of one row"},
    {"name,selectivity,price,$ cost\na,1,1,1\n", 1, 4, "means the same"},
    {HEADER "a,1,$2\n", 2, 3, "is money, but this column is not a price"},
    {"name,selectivity,edge (ms),cloud (%)\na,1,1,1\n", 1, 4, "different units"},
    {"name,selectivity,edge (ms),cloud (s),call time\na,1,1,1,1\n", 1, 5, "could be in ms or in s"},
    {"name,selectivity,price\na,1,$2\nb,1,3 €\n", 3, 3, "'3 €' is not in $"},
    {"name,selectivity,price\na,1,$2/1000\n", 2, 3, "is not a number"},
    {"name,selectivity,call time (ms/row)\na,1,1\n", 1, 3, "unknown heading"},
    {"name,selectivity,call time,batch size (MB)\na,1,1,1\n", 1, 4, "unknown heading"},
    {"name,selectivity,call time,rate (rows/s)\na,1,1,1\n", 1, 4, "must count calls"},
    {"name,selectivity,call time,rate limit\na,1,80,50/s\n", 1, 4, "the times need a unit too"},
    {"name,selectivity,cost,rate\na,1,1,0.5\n", 2, 0, "a call time is required"},
    {"name,selectivity,call time,batch\na,1,1,0\n", 2, 4, "(batch): must be"},
    {"name,selectivity,call time,uses gpu\na,1,1,2\n", 2, 4, "quota"},
    {"name,selectivity,call time,uses a,uses_a\na,1,1,,\n", 1, 5, "means the same"},
    {"name,passes,cost\na,0110,1\nb,110,1\n", 3, 2, "(passes): "},
    {"name,selectivity,cost (/s)\na,1,1\n", 1, 3, "is a rate"},
    {"name,time\na,2 ms/row\n", 2, 2, "this column is for a whole run"},
    {"name,selectivity,call time\na,1,2 ms/row\n", 2, 3, "not a number"},
    {"name,selectivity,price\na,1,$2/call\n", 2, 3, "not a number"},
    {"name,selectivity,cost\na,1,1 day\n", 2, 3, "not a number"},
    {"name,selectivity,cost [rows/ms]\na,1,1\n", 1, 3, "is a rate"},
    {"name,selectivity,cost (per second)\na,1,1\n", 1, 3, "is a rate"},
    {"name,selectivity,cost\n,,rows/s\na,1,1\n", 1, 3, "is a rate"},
    {"name,rows left,time\na,1,1\nb,1,1\n", 1, 2, "add a column headed 'rows in'"},
    {"name,rows in,time\na,1,1\nb,1,1\n", 1, 2, "add a column headed 'rows out'"},
    {"name,rows in,rows out,time\na,0,0,0\n", 2, 2, "saw no rows, so leave it out, or give"},
    {"[09:00] started\n", 1, 0, "neither JSON nor a table"},
    {HEADER FIRST "b,1,1,cafe\n", 3, 4, "did you mean 'café'?"},
    {HEADER "a,0,5,1,5\n", 2, 5, "under no heading; put quotes"},
    {HEADER FIRST "b,\"1,1\n", 3, 2, "never ends"},
    {HEADER, 1, 0, "no services"},
    {"name,selectivity,cost,aftr\n" FIRST, 1, 4, "did you mean 'after'?"},
    {"name,selectivity,cost,work\n" FIRST, 1, 4, "means the same"},
    {"selectivity,cost\n1,1\n", 1, 0, "no column is headed 'name'"},
    {FIRST SECOND, 1, 0, "no header"},
    {"name,selectivity,cost edge\na,1,1\n", 1, 0, "'cost cloud'"},
    {"name,selectivity,cost fog\na,1,1\n", 1, 3, "not one of the processors"},
    {"name,selectivity,cloud,edge\na,1,-2,1\n", 2, 3, "(cloud): must be 0 or more"},
    {"name,rows in,rows out,time\na,0,0,1\n", 2, 2, "(rows in): must be above 0"},
    {"name,rows in,rows out\na,2,1\n", 2, 0, "row 2 (time): is required"},
    {"name,selectivity,cost,current\na,1,1,fog\n", 2, 4, "no processor is named 'fog'"},
    {"name,selectivity,cost\n\x81", 0, 0, "save a workbook as CSV"},
};

START_TEST(a_refusal_names_row_column_and_cause)
{
    struct decoded decoded = decode_table(refusals[_i].table, CHAIN);
    ck_assert_int_eq(decoded.error.failure, CODEC_INVALID_INSTANCE);
    ck_assert_msg(decoded.error.fault_count == 1, "%s", decoded.error.detail);
    assert_holds(decoded.error.faults[0].detail, refusals[_i].cause);
    ck_assert_uint_eq(decoded.error.faults[0].row, refusals[_i].row);
    ck_assert_uint_eq(decoded.error.faults[0].column, refusals[_i].column);
    decoded_release(&decoded);
}
END_TEST

static const char *const slips[][2] = {
    {"quotas=30", "write NAME:ALLOWANCE"},
    {"quotas=a:1;b:2", "write NAME:ALLOWANCE"},
    {"quotas=a:1, a:2", "'a' is given twice"},
    {"quotas=a:30/s", "/quotas/a: "},
    {"links=0,1,0", "/links: "},
};

START_TEST(a_slip_beside_a_table_is_refused)
{
    char query[100];
    snprintf(query, sizeof query, "objective=period&%s", slips[_i][0]);
    struct decoded decoded = decode_table(HEADER FIRST, query);
    assert_holds(decoded.error.detail, slips[_i][1]);
    decoded_release(&decoded);
}
END_TEST

START_TEST(a_service_is_not_taken_for_the_header)
{
    struct decoded decoded = decode_table("what,share\nscan,1\nfilter,0.5\n", CHAIN);
    ck_assert_uint_eq(decoded.error.fault_count, 2);
    assert_holds(decoded.error.faults[0].detail, "row 1, column A: unknown heading 'what'");
    assert_holds(decoded.error.faults[1].detail, "row 1, column B: unknown heading 'share'");
    decoded_release(&decoded);
}
END_TEST

START_TEST(a_faulty_table_still_gives_its_json_form)
{
    struct decoded decoded = decode_table(HEADER "a,half,1\n", NULL);
    struct codec_text problem = codec_encode_error(&decoded.error);
    ck_assert_uint_eq(decoded.error.fault_count, 2);
    assert_holds(problem.data, "{'pointer':'/objective',");
    assert_holds(problem.data, "is not a number','row':2,'column':2}],'table_instance':{");
    assert_holds(problem.data, "[{'name':'a','selectivity':'half','work':1}]");
    codec_text_release(&problem);
    decoded_release(&decoded);
}
END_TEST

static const char *const too_large[][2] = {
    {"name,cost\na\nb\nc\nd\ne\nf\n", "max_services"},
    {HEADER FIRST SECOND FIRST SECOND, "max_json_tokens"},
    {HEADER "a,1,1,b;b;b;b;b;b;b;b;b;b\n", "max_json_tokens"},
    {"name,cost a,cost b,cost c,cost d\ne\nf\ng\nh\ni\n", "max_json_tokens"},
    {"name,cost a,cost b,cost c,cost d,cost e\nf\n", "max_processors"},
};

START_TEST(tables_keep_to_the_limits)
{
    struct codec_limits small = codec_default_limits;
    small.max_json_tokens = 32;
    small.max_services = 5;
    small.max_processors = 4;
    struct codec_text body = {(char *)too_large[_i][0], strlen(too_large[_i][0])};
    struct decoded decoded = decode_bytes(body, CODEC_TABLE, NULL, &small);
    ck_assert_int_eq(decoded.error.failure, CODEC_LIMIT_EXCEEDED);
    ck_assert_str_eq(decoded.error.limit, too_large[_i][1]);
    decoded_release(&decoded);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("table");
    tcase_add_loop_test(tests, every_form_gives_the_same_services, 0, COUNT(forms));
    tcase_add_loop_test(tests, every_encoding_gives_the_same_services, 0, COUNT(encodings));
    tcase_add_loop_test(tests, every_form_gives_the_same_web_service, 0, COUNT(web_forms));
    tcase_add_loop_test(tests, a_slip_beside_a_table_is_refused, 0, COUNT(slips));
    tcase_add_loop_test(tests, columns_become_their_fields, 0, COUNT(meanings));
    tcase_add_loop_test(tests, a_refusal_names_row_column_and_cause, 0, COUNT(refusals));
    tcase_add_loop_test(tests, a_named_charset_is_obeyed_unless_the_text_is_marked, 0,
                        COUNT(charsets));
    tcase_add_loop_test(tests, a_wrong_charset_is_refused, 0, COUNT(wrong_charsets));
    tcase_add_test(tests, a_service_is_not_taken_for_the_header);
    tcase_add_test(tests, a_faulty_table_still_gives_its_json_form);
    tcase_add_loop_test(tests, tables_keep_to_the_limits, 0, COUNT(too_large));
    Suite *suite = suite_create("table");
    suite_add_tcase(suite, tests);
    return suite;
}
