<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-npy">
    <comment>NumPy array</comment>
    <glob pattern="*.npy"/>
  </mime-type>
  <mime-type type="application/x-npz">
    <comment>NumPy arrays</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.npz"/>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>Tensors</comment>
    <glob pattern="*.safetensors"/>
  </mime-type>
  <mime-type type="application/x-vector-rows">
    <comment>Vectors</comment>
    <glob pattern="*.fvecs"/>
    <glob pattern="*.bvecs"/>
    <glob pattern="*.ivecs"/>
    <glob pattern="*.fbin"/>
    <glob pattern="*.u8bin"/>
    <glob pattern="*.i8bin"/>
    <glob pattern="*.f16bin"/>
    <glob pattern="*.faiss"/>
  </mime-type>
  <mime-type type="chemical/x-fps">
    <comment>Chemical fingerprints</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.fps"/>
  </mime-type>
  <!-- To claim *.json would take every JSON file from the user's editor. -->
  <mime-type type="application/x-riffle-trace">
    <comment>Timeline trace</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="trace.json"/>
    <glob pattern="*.trace.json"/>
    <glob pattern="*-trace.json"/>
  </mime-type>
</mime-info>
