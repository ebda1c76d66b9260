-- Synthetic. `sqlite3 sample <source.sql` makes the sample. Times are whole seconds, in nanoseconds.
-- It is merged from two captures, a and b, whose ids clash.
PRAGMA page_size = 512;
CREATE TABLE rocpd_metadata (tag, value);
INSERT INTO rocpd_metadata VALUES ('schema_version', '3');
CREATE TABLE dispatch_a (guid, nid, pid, start INT, end INT, event_id, kernel_id, agent_id, stream_id);
CREATE TABLE dispatch_b AS SELECT * FROM dispatch_a;
CREATE VIEW rocpd_kernel_dispatch AS SELECT * FROM dispatch_a UNION ALL SELECT * FROM dispatch_b;
INSERT INTO dispatch_a VALUES ('a', 1, 40, 102e9, 106e9, 2, 1, 5, 1);
INSERT INTO dispatch_b VALUES ('b', 1, 41, 102e9, 105e9, 2, 1, 5, 1);
CREATE TABLE rocpd_info_kernel_symbol (guid, id, display_name);
INSERT INTO rocpd_info_kernel_symbol VALUES ('b', 1, 'blur(int)'), ('a', 1, 'sharpen(int)');
CREATE TABLE rocpd_region (guid, nid, pid, tid, start INT, end INT, event_id, name_id);
INSERT INTO rocpd_region VALUES ('a', 1, 40, 40, 100e9, 110e9, 3, 3), ('a', 1, 40, 40, 101e9, 102e9, 1, 1);
CREATE TABLE rocpd_memory_copy (guid, nid, pid, start INT, end INT, name_id, dst_agent_id, src_agent_id, stream_id, size);
INSERT INTO rocpd_memory_copy VALUES ('a', 1, 40, 106e9, 107e9, 4, 0, 5, 1, 800);
CREATE TABLE rocpd_string (guid, id, string);
INSERT INTO rocpd_string VALUES ('a', 1, 'hipLaunchKernel'), ('a', 2, 'HIP_RUNTIME_API_EXT'), ('a', 3, 'frame'),
    ('a', 4, 'MEMORY_COPY_DEVICE_TO_HOST');
CREATE TABLE rocpd_event (guid, id, category_id, stack_id);
INSERT INTO rocpd_event VALUES ('a', 1, 2, 7), ('a', 2, NULL, 7), ('a', 3, NULL, 6), ('b', 2, NULL, 7);
CREATE TABLE rocpd_info_agent (guid, id, type, type_index, product_name);
INSERT INTO rocpd_info_agent VALUES ('a', 0, 'CPU', 0, 'Model C'), ('a', 5, 'GPU', 2, 'Model G'), ('b', 5, 'GPU', 3, 'Model G');
CREATE TABLE rocpd_info_node (guid, id, hostname);
INSERT INTO rocpd_info_node VALUES ('a', 1, 'node1'), ('b', 1, 'node1');
CREATE TABLE rocpd_info_process (guid, id, environment);
INSERT INTO rocpd_info_process VALUES ('a', 40, 'WORD=hunter2');
CREATE TABLE rocpd_info_pmc (guid, id, name);
INSERT INTO rocpd_info_pmc VALUES ('a', 1, 'SQ_WAVES'), ('a', 2, 'GPUBusy');
CREATE TABLE rocpd_pmc_event (guid, event_id, pmc_id, value);
INSERT INTO rocpd_pmc_event VALUES ('a', 2, 1, 30.0), ('a', 2, 1, 34.0), ('a', 2, 2, 75.0);
