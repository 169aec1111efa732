<?xml version="1.0" encoding="UTF-8"?>
<!-- Shows a lesson as HTML. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" doctype-system="about:legacy-compat"/>

  <xsl:template match="/lesson">
    <html lang="{@language}">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1"/>
        <title><xsl:value-of select="title"/></title>
        <style>
          body { margin: 0; background: #fcfbf8; color: #22303f; font: 17px/1.65 system-ui, sans-serif; }
          header { background: #e9f0f6; border-top: 6px solid #16283c; padding: 1.5rem 0; }
          header div, main { max-width: 44rem; margin: 0 auto; padding: 0 1.2rem; }
          main { padding-bottom: 3rem; }
          nav ul { display: flex; gap: .6rem; margin: 0; padding: 0; list-style: none; font-size: .9rem; }
          nav li + li::before { content: "›"; margin-right: .6rem; }
          h1 { margin: .5rem 0; font-size: clamp(1.7rem, 6vw, 2.4rem); line-height: 1.2; }
          h2 { margin: 2rem 0 .4rem; font-size: 1.3rem; line-height: 1.3; }
          .abstract { margin: 0; color: #46596c; font-size: 1.1rem; }
          a { color: #0b5cad; text-underline-offset: .15em; }
          li { margin: .25rem 0; }
          img { display: block; width: 100%; margin-top: 2rem; border-radius: 8px; }
          code, pre { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: .85em; }
          code { padding: .1em .3em; border-radius: 4px; background: #ecebe5; }
          pre { overflow-x: auto; padding: 1rem; border-radius: 8px; background: #16283c; color: #e6edf3; }
          .tip { padding: .7rem 1rem; border-left: 4px solid #e0a12b; background: #fdf3dc; }
        </style>
      </head>
      <body>
        <header>
          <div>
            <xsl:apply-templates select="trail"/>
            <h1><xsl:value-of select="title"/></h1>
            <xsl:apply-templates select="abstract"/>
          </div>
        </header>
        <xsl:apply-templates select="content"/>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="trail">
    <nav><ul><xsl:apply-templates select="loc"/></ul></nav>
  </xsl:template>

  <xsl:template match="trail/loc">
    <li><a href="{@href}"><xsl:apply-templates/></a></li>
  </xsl:template>

  <xsl:template match="abstract">
    <p class="abstract"><xsl:apply-templates/></p>
  </xsl:template>

  <xsl:template match="content">
    <main><xsl:apply-templates/></main>
  </xsl:template>

  <xsl:template match="sec">
    <section><xsl:apply-templates/></section>
  </xsl:template>

  <xsl:template match="sec/title">
    <h2><xsl:apply-templates/></h2>
  </xsl:template>

  <xsl:template match="para">
    <p><xsl:apply-templates/></p>
  </xsl:template>

  <xsl:template match="tip">
    <p class="tip"><xsl:apply-templates/></p>
  </xsl:template>

  <xsl:template match="points">
    <ul><xsl:apply-templates/></ul>
  </xsl:template>

  <xsl:template match="point">
    <li><xsl:apply-templates/></li>
  </xsl:template>

  <xsl:template match="sample">
    <pre><xsl:value-of select="."/></pre>
  </xsl:template>

  <xsl:template match="picture">
    <img src="{@file}" alt="{@caption}"/>
  </xsl:template>

  <xsl:template match="loc">
    <a href="{@href}"><xsl:apply-templates/></a>
  </xsl:template>

  <xsl:template match="term">
    <em><xsl:apply-templates/></em>
  </xsl:template>

  <xsl:template match="literal">
    <code><xsl:apply-templates/></code>
  </xsl:template>

  <xsl:template match="draft"/>
</xsl:stylesheet>
