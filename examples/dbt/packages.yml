packages:
  - git: "{{ env_var('SEPSIMART_REPOSITORY') }}"
    warn-unpinned: false # or add `revision`, with a tag or a commit
