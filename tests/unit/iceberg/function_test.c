#include "iceberg/function.h"

#include "unit.h"

#define SQL "{'type':'sql','dialect':'spark','sql':'n'}"
#define VERSION "{'version-id':1,'timestamp-ms':5,'representations':[" SQL "]}"
#define MEMBERS                                                                           \
    "'definition-id':'int','parameters':[{'name':'n','type':'int'}],'return-type':'int'," \
    "'function-type':'udf','current-version-id':1,'versions':[" VERSION "]"
#define GOOD                                                                                       \
    "{'function-uuid':'0B1D7C52-6f0e-4a39-9c57-2f6de1a4b803','format-version':1,"                  \
    "'definitions':[{" MEMBERS "}],"                                                               \
    "'definition-log':[{'timestamp-ms':5,'definition-versions':[{'definition-id':'long','version-" \
    "id':7}]}]}"

typedef enum {
    IN_TOP,
    IN_DEFINITION,
    IN_VERSION
} Place;

/* The good metadata, with these members in place of its own. */
static Node changed(Place place, const char *members)
{
    Node metadata = parsed(GOOD);
    json_t *definition = json_array_get(json_object_get(metadata.json, "definitions"), 0);
    json_t *places[] = {metadata.json, definition,
                        json_array_get(json_object_get(definition, "versions"), 0)};
    json_object_update(places[place], parsed(members).json);
    return metadata;
}

static bool is_valid(Node metadata)
{
    Uuid uuid;
    return function_metadata_check(&metadata, 3, &uuid);
}

START_TEST(the_uuid_is_read_in_either_case)
{
    Node metadata = parsed(GOOD);
    Uuid uuid;
    assert_ok(function_metadata_check(&metadata, 3, &uuid));
    ck_assert_str_eq(uuid.text, "0b1d7c52-6f0e-4a39-9c57-2f6de1a4b803");
}

START_TEST(a_definition_id_is_made_of_the_parameters_types)
{
    assert_ok(is_valid(changed(IN_DEFINITION, "{'definition-id':'','parameters':[]}")));
    assert_ok(is_valid(changed(
        IN_DEFINITION,
        "{'definition-id':'decimal(9,2),map<string,list<struct<id:long,all of it:variant>>>',"
        "'parameters':[{'name':'a','type':'DECIMAL(9,2)'},{'name':'b','type':{'type':'map',"
        "'key':'string','key-id':'ignored','value':{'type':'list','element':{'type':'struct',"
        "'fields':[{'name':'id','type':'long'},{'name':'all of it','type':'variant'}]}}}}]}")));
}

START_TEST(a_table_function_returns_a_struct)
{
    assert_ok(
        is_valid(changed(IN_DEFINITION, "{'function-type':'udtf','return-type':{'type':'struct',"
                                        "'fields':[{'name':'a','type':'int'}]}}")));
}

START_TEST(only_the_specifications_own_nulls_are_removed)
{
    Node metadata = changed(IN_VERSION, "{'deterministic':null,'on-null-input':null,'own':null}");
    assert_ok(is_valid(metadata));
    ck_assert(json_equal(metadata.json, changed(IN_VERSION, "{'own':null}").json));
}

#define LIST_OF(type) "{'type':'list','element':" type "}"

static const struct {
    Place place;
    const char *members, *cause;
} faults[] = {
    {IN_TOP, "{'function-uuid':null}", "function-uuid: is missing"},
    {IN_TOP, "{'function-uuid':'7'}", "function-uuid: must be a UUID, not '7'"},
    {IN_TOP, "{'format-version':2}", "format-version: must be 1, not 2"},
    {IN_TOP, "{'definitions':null}", "definitions: is missing"},
    {IN_TOP, "{'definitions':[3]}", "definitions[0]: must be an object"},
    {IN_TOP, "{'definitions':[{" MEMBERS "},{" MEMBERS "}]}",
     "definitions[1].definition-id: 'int' is there twice"},
    {IN_TOP,
     "{'definitions':[{'specific-name':'a'," MEMBERS
     "},{'specific-name':'a','definition-id':'','parameters':[]}]}",
     "definitions[1].specific-name: 'a' is there twice"},
    {IN_TOP, "{'definition-log':null}", "definition-log: is missing"},
    {IN_TOP, "{'definition-log':[{'timestamp-ms':1,'definition-versions':[{'definition-id':''}]}]}",
     "definition-log[0].definition-versions[0].version-id: is missing"},
    {IN_TOP, "{'properties':{'a':1}}", "properties.a: must be a string"},
    {IN_TOP, "{'secure':'true'}", "secure: must be true or false"},
    {IN_TOP, "{'location':1}", "location: must be a string"},
    {IN_DEFINITION, "{'definition-id':'long'}", "definition-id: must be 'int', from the types"},
    {IN_DEFINITION, "{'parameters':[{'name':'n'}]}", "parameters[0].type: is missing"},
    {IN_DEFINITION, "{'parameters':[{'name':'n','type':'int'},{'name':'n','type':'int'}]}",
     "parameters[1].name: 'n' is there twice"},
    {IN_DEFINITION, "{'return-type':'varchar'}", "'varchar' is not an Iceberg type"},
    {IN_DEFINITION, "{'return-type':'decimal(9, 2)'}", "must have no spaces or quotes"},
    {IN_DEFINITION, "{'return-type':{'type':'set'}}", "must be struct, list or map, not 'set'"},
    {IN_DEFINITION, "{'return-type':{'type':'map','key':'int'}}", "return-type.value: is missing"},
    {IN_DEFINITION, "{'return-type':" LIST_OF(LIST_OF(LIST_OF(LIST_OF("'int'")))) "}",
     "at most 3 levels (--max-type-depth)"},
    {IN_DEFINITION, "{'return-nullable':0}", "return-nullable: must be true or false"},
    {IN_DEFINITION, "{'function-type':'UDF'}", "function-type: must be udf or udtf, not 'UDF'"},
    {IN_DEFINITION, "{'function-type':'udtf'}", "return-type: must be a struct"},
    {IN_DEFINITION, "{'current-version-id':2}", "current-version-id: 2 is not among the versions"},
    {IN_DEFINITION, "{'versions':[" VERSION "," VERSION "]}",
     "versions[1].version-id: 1 is there twice"},
    {IN_VERSION, "{'timestamp-ms':'5'}", "timestamp-ms: must be an integer"},
    {IN_VERSION, "{'on-null-input':'skip'}", "on-null-input: must be return-null or call"},
    {IN_VERSION, "{'representations':[{'type':'python'}]}", "type: must be sql, not 'python'"},
    {IN_VERSION, "{'representations':[{'type':'sql','dialect':'a'}]}", "sql: is missing"},
    {IN_VERSION, "{'representations':[" SQL ",{'type':'sql','dialect':'Spark','sql':''}]}",
     "representations[1].dialect: 'spark' is there twice"},
};

START_TEST(each_fault_is_named)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_fails(is_valid(changed(faults[i].place, faults[i].members)), ERR_BAD_REQUEST,
                     faults[i].cause);
}

SUITE("function", the_uuid_is_read_in_either_case, a_definition_id_is_made_of_the_parameters_types,
      a_table_function_returns_a_struct, only_the_specifications_own_nulls_are_removed,
      each_fault_is_named)
