subdir('layer')
