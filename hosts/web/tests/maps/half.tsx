<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="half" tilewidth="16" tileheight="16" tilecount="1" columns="1">
 <tile id="0">
  <objectgroup><object id="1" x="0" y="8" width="16" height="8"/></objectgroup>
 </tile>
</tileset>
