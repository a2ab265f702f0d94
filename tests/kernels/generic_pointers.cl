void addTo(uint* place, uint amount) { *place += amount; }

GROUP_CASE(one_function_serves_every_address_space) {
  uint own = 1;
  tile[LOCAL_ID] = 2;
  addTo(&own, in[ID]);
  addTo(tile + LOCAL_ID, own);
  addTo(out + ID, tile[LOCAL_ID]);
}

GROUP_CASE(work_items_point_into_different_address_spaces) {
  uint own[2] = {1, 2};
  tile[LOCAL_ID] = 3;
  uint* places[] = {own + ID % 2, tile + LOCAL_ID, out + TOTAL + ID};
  uint* place = places[in[ID] % 3];
  BARRIER;
  addTo(place, ID);
  out[ID] = own[0] + 3 * own[1] + 5 * tile[LOCAL_ID];
}
