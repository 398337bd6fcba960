# gcc finds this before its own, and so links no libgomp.
*link_gomp:

