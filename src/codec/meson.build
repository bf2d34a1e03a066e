jansson_dep = dependency('jansson')
codec_dep = declare_dependency(dependencies: [core_dep, jansson_dep])
