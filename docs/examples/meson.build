examples_folder = meson.current_build_dir()
examples = []
foreach name : ['slow', 'fast']
  examples += executable(name, name + '.c', 'example.c', dependencies: opencl)
endforeach

nearest_example = executable('nearest', 'nearest.c', dependencies: public_api)
