<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.riffle.Workbench</id>
  <name>Riffle</name>
  <summary>Find exact nearest neighbours, and watch every OpenCL transfer</summary>
  <description>
    <p>
      Riffle finds each probe's exact best matches in a gallery of up to billions of records, on any OpenCL device,
      whether or not the gallery fits the card.
    </p>
    <p>
      Its window shows every map, copy and kernel as it happens, and says why a transfer is slow, in Riffle's own
      pipeline or in your OpenCL program.
    </p>
  </description>
  <launchable type="desktop-id">local.riffle.Workbench.desktop</launchable>
  <provides>
    <binary>riffle-workbench</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
