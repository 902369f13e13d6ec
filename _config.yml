title: Jensen-Shannon bounds on the transfer gap
author: the jsbounds developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [.venv, .*_cache, _build, lib, notebooks, tests]

# For plain jupyter-book. `jsbounds build` executes with papermill and turns this off.
execute:
  execute_notebooks: force
  timeout: 600

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  config:
    # In place of Jupyter Book's list, whose sphinx_thebe puts a broken script on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.intersphinx
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - jsbounds.book.extension
      - sphinx_proof
      - sphinx-mathjax-offline
    autodoc_member_order: bysource
    autodoc_typehints: none
    copybutton_prompt_text: '>>> ?|\.\.\. ?'  # copy an example's code, without prompts or output
    copybutton_prompt_is_regexp: true
    copybutton_exclude: .linenos
    default_role: code
    mathjax3_config:
      options: {menuOptions: {settings: {inTabOrder: false}}}  # or each symbol is a Tab stop
    napoleon_attr_annotations: false
    napoleon_use_ivar: true
    napoleon_use_param: false
    napoleon_use_rtype: false
    nb_execution_raise_on_error: true
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide
    numfig_format: {figure: "%.0s"}  # no numbers: "Figure 1" and "Figure 2" always mean the paper's
    proof_title_format: " %t"
    html_static_path: [chapters/_static]
    html_css_files: [book.css]
    html_js_files: [book.js, search.js]
    html_use_index: false  # the index entries are for the search
    html_theme_options:
      back_to_top_button: false  # it covers the text on a phone
      home_page_in_toc: true
      navbar_persistent: []  # without this the menu button is dead on a phone
      use_download_button: true
