#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void leaders(global const uint *in, global uint *out)
{
    const uint sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        out[get_global_id(0)] = sum;
}

kernel void copies(global const uint *in, global uint *out)
{
    local uint even[8], odd[8];
    event_t events[2];
    events[0] = async_work_group_strided_copy(even, in, 8, 2, 0);
    events[1] = async_work_group_strided_copy(odd, in + 1, 8, 2, 0);
    wait_group_events(2, events);
    out[get_global_id(0)] = even[get_local_id(0)] ^ odd[get_local_id(0)];
}
