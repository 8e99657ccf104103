kernel void prints(global int *out)
{
    const int id = get_global_id(0);
    out[id] = id;
    printf("item %d has %#x and %v2hld, %s\n", id, 16 * id + 10, (int2)(id, -1), "and more");
}
