<?xml version="1.0" encoding="UTF-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<sitemap><loc>{{.Origin}}/wp-sitemap-pages.xml</loc></sitemap>
<sitemap><loc>{{.Origin}}/wp-sitemap-guides.xml</loc></sitemap>
</sitemapindex>
